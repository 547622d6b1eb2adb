package clients

// Sender is SenderIn with an empty environment.
func (c Client) Sender(p Payload) Client { return c.SenderIn(p, func(string) string { return "" }) }
