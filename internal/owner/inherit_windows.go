package owner

// Inherit has nothing to do here: a new file takes the rights of its directory.
func Inherit(string) {}
