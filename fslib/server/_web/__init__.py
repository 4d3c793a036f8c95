"""The routes for browsers and for ``fslib submit``, and the server that runs them."""
