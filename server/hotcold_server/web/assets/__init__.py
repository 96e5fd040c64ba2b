"""The page's scripts, styles and icons, and the JavaScript client, as browsers are sent them."""
