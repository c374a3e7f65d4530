name: pi
npm: "@earendil-works/pi-coding-agent@1.12.0"
node: "22.19"
command: pi --mode json -p {prompt}
access: { write: "", read: --tools read }
scripted:
  args: --model mock/scripted
  env: { PI_OFFLINE: "1" }
  files:
    .pi/agent/models.json: '{"providers":{"mock":{"baseUrl":"{url}/v1","api":"openai-completions","apiKey":"placeholder","models":[{"id":"scripted"}]}}}'
