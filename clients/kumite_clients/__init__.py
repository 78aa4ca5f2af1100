"""The client side: the SDK, the built-in AIs, training, the environments and the viewer."""
