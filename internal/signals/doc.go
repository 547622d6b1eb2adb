// Package signals hands the caller's ignored signals on through an exec.
package signals
