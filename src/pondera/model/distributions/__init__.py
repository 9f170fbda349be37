"""What a `Distribution` means: `forms` turns the user's arguments into one of the `laws`."""
