"""What every feature stands on: errors, results, evidence, the update, and checks on it."""
