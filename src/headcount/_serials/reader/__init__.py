"""From text, values and columns to serials."""
