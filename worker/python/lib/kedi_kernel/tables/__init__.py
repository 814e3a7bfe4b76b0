"""Arrays, frames and lists of records, read from what they store. No library is imported here, and no hook runs."""
