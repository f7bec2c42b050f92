"""The page: a second front over the requests, served to a browser on this computer."""
