"""Small things that every other package shares: errors, checks, files, threads, progress and wording."""
