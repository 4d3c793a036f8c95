"""The rules of the website, apart from HTTP: who may do what, and when."""
