package view

import (
	"github.com/upgradebot/upgradebot/bot/internal/chat"
	"github.com/upgradebot/upgradebot/bot/internal/store"
)

// ClusterReplaced says that a name has come to lead to another cluster.
func ClusterReplaced(e store.Event) chat.Message {
	title := "⚪ " + name(e.Cluster) + " is now another cluster"
	return chat.New(title, chat.Para(chat.Bold(title)),
		chat.Para(chat.Text(sentence(e.Summary)+" The earlier cluster is no longer watched, and its snoozes and planned pauses do not carry over.")),
		chat.Para(chat.Text("If it was not rebuilt on purpose, check its kubeconfig.")))
}
