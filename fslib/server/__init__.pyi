from ._client import submit as submit
from ._rules._site import Site as Site
from ._web._app import create_app as create_app
from ._web._server import serve as serve
