"""Networks from data: their links, their numbers, and how well they predict."""
