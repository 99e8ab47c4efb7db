"""`kubectl rota dashboard`: a server on loopback, and in `static` the page that it serves."""
