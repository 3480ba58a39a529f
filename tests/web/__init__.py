"""The web app in a browser. Being a package, it closes the browser before other tests run."""
