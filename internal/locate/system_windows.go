package locate

// SystemDir holds the rules and settings that an administrator makes for everyone. No variable moves it. It is not
// in ProgramData, where any user may create it.
func SystemDir() string { return `C:\Program Files\SigmaShake` }
