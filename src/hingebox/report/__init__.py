"""The HTML page behind `hingebox fit --report`."""
