def save_explorer(): pass
