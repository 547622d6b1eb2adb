package display

import "fmt"

// Bytes spells a size as people read it: 512 B, 3.4 KiB, 1.2 GiB.
func Bytes(size int64) string {
	value, unit := float64(size), ""
	for _, larger := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if value >= 1024 {
			value, unit = value/1024, larger
		}
	}
	if unit == "" {
		return fmt.Sprintf("%d B", size)
	}
	return fmt.Sprintf("%.1f %s", value, unit)
}
