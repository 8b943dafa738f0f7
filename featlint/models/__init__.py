"""The reference model and the user's model, behind one interface."""
