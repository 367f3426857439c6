"""Files in, tables out. Nothing here touches a workspace or the network."""
