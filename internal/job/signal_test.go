package job

import "testing"

func FuzzParseSignal(f *testing.F) {
	for _, seed := range []string{"USR1", "sigterm", "64", "0", "09", "SIG", "SEGV", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := ParseSignal(text)
		if err != nil {
			return
		}
		if again, err := ParseSignal(SignalName(n)); err != nil || again != n || n < 1 || n > 64 {
			t.Fatalf("%q is signal %d, whose name reads as %d, %v", text, n, again, err)
		}
	})
}
