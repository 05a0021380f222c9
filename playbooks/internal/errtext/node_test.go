package errtext

import "testing"

func TestReadNode(t *testing.T) {
	for _, kind := range NodeKinds {
		if e := ReadNode(kind.Sample); e.Kind != kind || e.Clause == "" {
			t.Errorf("the sample of %s reads as %+v", kind.ID, e)
		}
		if e := ReadNode(kind.Sample + ": no space left on device"); e.Kind != DiskFull {
			t.Errorf("%s hides a full disk", kind.ID)
		}
	}
}
