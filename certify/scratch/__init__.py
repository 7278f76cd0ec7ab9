"""The temporary storage through which workers hand each other rows."""
