package command

import (
	"context"
	"time"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
)

// ReportFile is the file that the report command would share, from the start of a day on.
func (h *Handler) ReportFile(ctx context.Context, asker chat.Origin, cluster string, since time.Time) (chat.File, error) {
	r := h.request(asker, sharing)
	doc, err := r.report(ctx, []string{cluster, since.In(r.config.TimeZone.Location).Format(time.DateOnly)})
	if err != nil {
		return chat.File{}, err
	}
	return *doc.File(), nil
}
