"""What ties the apps into one running product: settings, URLs, processes, the command."""
