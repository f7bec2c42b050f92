"""Inference: the update, numbering detection, sensitivity, pooling and rates."""
