"""The application without its views: the document, undo, transport and actions."""
