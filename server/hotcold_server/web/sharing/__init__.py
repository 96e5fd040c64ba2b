"""What other sites get: the previews of links, leave to frame an embed, and the API."""
