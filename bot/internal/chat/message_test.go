package chat

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"
)

func sample() Message {
	return New("stuck",
		Para(Bold("prod-east"), Text(" is stuck since "), Time(time.Date(2022, 6, 12, 9, 14, 0, 0, time.UTC))),
		Para(Text("")),
		List(Line{Mention("U1")}, Line{Mention("S1"), Text(" "), Link("thread", "https://example.com/t")}),
		Buttons(),
		Buttons(Button{Action: "fix", Label: "Resume", Value: "7", Confirm: &Confirm{Title: "Sure?", Text: "Reboots."}}))
}

func TestPlainTextLeavesOutEmptyBlocks(t *testing.T) {
	want := "prod-east is stuck since 12 Jun 2022 09:14 UTC\n• @U1\n• @S1 thread\n[Resume]"
	if got := sample().String(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMessageSurvivesJSON(t *testing.T) {
	data, err := json.Marshal(sample())
	if err != nil {
		t.Fatal(err)
	}
	var got Message
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, sample()) {
		t.Errorf("got %+v", got)
	}
}

func TestMostIsTheLongestPageThatFits(t *testing.T) {
	page := func(n int) Message {
		items := make([]Line, n)
		for i := range items {
			items[i] = Line{Textf("cluster-%d is healthy", i)}
		}
		return New("fleet", List(items...))
	}
	n := InMessage.Most(1000, page)
	if !page(n).Fits() || page(n+1).Fits() {
		t.Errorf("%d is not the longest page", n)
	}
	if got := InMessage.Most(3, page); got != 3 {
		t.Errorf("a short list gives a page of %d, want 3", got)
	}
}
