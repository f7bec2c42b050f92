"""Any file or frame as named columns, with its dates and labels."""
