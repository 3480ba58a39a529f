"""Services on other machines: models, the web and the weather."""
