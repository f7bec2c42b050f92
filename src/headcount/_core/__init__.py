"""What everything else stands on: errors and questions, wording, and the interface of results."""
