"""What only the web view needs. It ships with the page, so its routes are not part of the API."""
