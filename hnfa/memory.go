package hnfa

import (
	"fmt"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// checkMemory refuses work that needs more bytes than the machine, its container or GOMEMLIMIT allows.
func checkMemory(what string, bytes float64, remedy string) error {
	limit := float64(debug.SetMemoryLimit(-1))
	for _, provider := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if l, err := provider(); err == nil && l > 0 {
			limit = min(limit, float64(l))
		}
	}
	if bytes > limit {
		return fmt.Errorf("%s needs about %.1f GB of memory, and there is %.1f GB; %s", what, bytes/1e9, limit/1e9, remedy)
	}
	return nil
}
