"""Methods that end after finitely many steps. Each turns a `Problem` into a `Solution`."""
