"""The browser editor: gestures and dialogs that call the library."""
