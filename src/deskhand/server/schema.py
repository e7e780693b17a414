"""Prints the OpenAPI description, from which the app's types are generated."""

import json

from deskhand.server.app import api

if __name__ == "__main__":
    print(json.dumps(api().openapi()))
