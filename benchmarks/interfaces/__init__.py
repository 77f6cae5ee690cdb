"""Each interface is a class. A method readies one feature for one case, and returns the work."""
