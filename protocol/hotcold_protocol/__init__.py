"""What every side of hotcold shares: messages, rules, analysis and the reference clients."""
