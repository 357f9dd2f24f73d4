"""`sbench play`: a person watches each context in a browser, and carries out its requests."""
