"""Beta posteriors, alone and pooled."""
