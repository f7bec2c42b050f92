"""Files, frames and serial text, reduced to what inference needs."""
