"""The application without its views: the document, undo, transport and actions.

Only the main thread uses these classes, unless a docstring says otherwise. The "sketch" is a song's
own world, outside its sections. A "card" is one place in its form. A "gesture" is any object that
marks changes in a row as one step of undo.
"""
