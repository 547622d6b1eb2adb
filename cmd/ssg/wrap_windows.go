package main

import "errors"

// runAsChild is not needed here, where the wrapper outlives its command.
func runAsChild([]string) func() error { return func() error { return errors.ErrUnsupported } }
