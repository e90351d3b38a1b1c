"""The operations, the faces that offer them, and the embedded services."""
