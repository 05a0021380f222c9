package slack

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	slackgo "github.com/slack-go/slack"

	"github.com/upgradebot/upgradebot/bot/internal/chat"
)

// The two calls that show something new each time they are repeated.
const (
	postMessage    = "chat.postMessage"
	completeUpload = "files.completeUploadExternal"
)

const (
	openSocket = "apps.connections.open"
	// defaultRetryAfter is for a rate limit that names no wait.
	defaultRetryAfter = 30 * time.Second
)

// errEmptyAnswer is for a failure without an error code, which slack-go takes for success.
var errEmptyAnswer = errors.New("the answer was empty")

// call makes one request under a timeout, and turns its failure into a *chat.Error. about is the
// channel, user or group that a remedy should name.
func (c *Client) call(ctx context.Context, method, about string, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	var connected atomic.Bool
	err := request(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}))
	if err == nil {
		return nil
	}
	failure := c.explain(method, about, err)
	if errors.Is(failure, chat.ErrUnavailable) && connected.Load() && (method == postMessage || method == completeUpload) {
		failure.Kind = chat.ErrUnknownOutcome
	}
	return failure
}

func (c *Client) explain(method, about string, err error) *chat.Error {
	failure := &chat.Error{Method: method, Kind: chat.ErrUnavailable}
	if refusal, ok := errors.AsType[slackgo.SlackErrorResponse](err); ok {
		failure.Remedy, failure.Kind = meaning(method, about, refusal)
		failure.Detail = strings.Join(append([]string{refusal.Err}, refusal.ResponseMetadata.Messages...), "; ")
	} else if limit, ok := errors.AsType[*slackgo.RateLimitedError](err); ok {
		failure.Kind, failure.RetryAfter = chat.ErrRateLimited, max(limit.RetryAfter, time.Second)
	} else if status, ok := errors.AsType[slackgo.StatusCodeError](err); ok {
		failure.Detail = "HTTP " + status.Status
		if status.Code == http.StatusTooManyRequests {
			failure.Kind = chat.ErrRateLimited
		} else if status.Code < http.StatusInternalServerError {
			failure.Remedy = networkRemedy
		}
	} else {
		failure.Detail, failure.Remedy = networkTrouble(err)
	}
	if errors.Is(failure, chat.ErrRateLimited) {
		failure.RetryAfter = cmp.Or(failure.RetryAfter, defaultRetryAfter)
	}
	for _, token := range c.tokens {
		if token != "" {
			failure.Detail = strings.ReplaceAll(failure.Detail, token, "[token]")
		}
	}
	return failure
}

const networkRemedy = "if this lasts, check the network, the proxy and the API URL"

func networkTrouble(err error) (detail, remedy string) {
	// A url.Error quotes its URL, and response, upload and socket URLs are credentials.
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return err.Error(), "if a proxy signs Slack's certificate, name its CA in slack.caFile"
	}
	return err.Error(), networkRemedy
}

// meaning sorts one of Slack's error codes, and says what a person can do about it.
func meaning(method, about string, refusal slackgo.SlackErrorResponse) (remedy string, kind error) {
	switch refusal.Err {
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive", "not_allowed_token_type":
		if method == openSocket {
			return "make an app-level token (xapp-…) with connections:write under the app's Basic Information", chat.ErrBadToken
		}
		return "copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page", chat.ErrBadToken
	case "missing_scope":
		if method == openSocket {
			return "give the app-level token the connections:write scope", chat.ErrMissingScope
		}
		return "add " + cmp.Or(refusal.Needed, "the scopes of the app manifest") + " to the bot's scopes and reinstall the app", chat.ErrMissingScope
	case "not_in_channel":
		return "type /invite @upgradebot in channel " + about, chat.ErrNotInvited
	case "channel_not_found":
		return "check that " + about + " is a channel's id and not its name; if the channel is private, type /invite @upgradebot in it", chat.ErrNotInvited
	case "restricted_action", "restricted_action_read_only_channel", "restricted_action_thread_only_channel":
		return "ask a Slack admin to let the app post in channel " + about, chat.ErrNotInvited
	case "is_archived", "is_inactive":
		return "unarchive channel " + about + ", or name another in the config", chat.ErrArchived
	case "message_not_found", "thread_not_found":
		return "", chat.ErrDeleted
	case "edit_window_closed", "cant_update_message":
		return "ask a Slack admin about the workspace's limit on editing messages", chat.ErrUneditable
	case "user_not_found", "user_not_visible", "no_such_subteam":
		return "check that " + about + " is a member id (U… or W…) or a user group id (S…), and not a name", chat.ErrNotFound
	case "plan_upgrade_required", "paid_teams_only":
		return "user groups need a paid Slack plan; list the people by member id", chat.ErrRefused
	case "not_enabled", "messages_tab_disabled":
		return "turn on the Home and Messages tabs under the app's App Home settings", chat.ErrRefused
	case "ratelimited", "rate_limited":
		return "", chat.ErrRateLimited
	case "internal_error", "fatal_error", "service_unavailable", "request_timeout", "team_added_to_org":
		return "", chat.ErrUnavailable
	case "restricted_action_thread_locked", "restricted_action_non_threadable_channel", "cannot_reply_to_message":
		return "ask a Slack admin to allow replies in channel " + about, chat.ErrThreadLocked
	case "org_login_required":
		return "wait until the workspace has moved to its Enterprise organization", chat.ErrRefused
	case "accesslimited":
		return "ask a Slack admin to allow the bot's network address", chat.ErrRefused
	case "ekm_access_denied":
		return "ask a Slack admin, who has suspended posting", chat.ErrRefused
	case "message_limit_exceeded":
		return "the workspace is over its limit on messages; ask a Slack admin if this lasts", chat.ErrRefused
	case "invalid_blocks", "invalid_blocks_format", "block_mismatch", "msg_blocks_too_long", "msg_too_long", "no_text", "invalid_arguments",
		"invalid_metadata_format", "invalid_metadata_schema", "metadata_too_large", "view_too_large", "slack_connect_blocked_file_type":
		return "", chat.ErrRejected
	}
	return "", chat.ErrRefused
}

// filled passes on err, or else fails if a field that every good answer has is empty.
func filled(field string, err error) error {
	if err == nil && field == "" {
		return errEmptyAnswer
	}
	return err
}
