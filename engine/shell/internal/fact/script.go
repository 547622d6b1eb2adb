package fact

// Script is a file, or a task in one, that a line starts.
type Script struct {
	Parent *Script // The script that starts it, or nil for the line.
	Name   string  // Its link in the chain that a stop names.
	File   string  // Absolute.
	// Rewritten says that the line changes the file before it starts it.
	Rewritten bool
	// IsIn reports whether another version of the files has the script in the form that was followed.
	IsIn func(read func(file string) string) bool
}
