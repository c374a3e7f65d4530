name: copilot
npm: "@github/copilot@1.0.102"
command: copilot --prompt={prompt} --output-format json
access: { write: --allow-tool=write --disallow-temp-dir, read: --deny-tool=write --deny-tool=shell }
scripted:
  write: --allow-tool=write --disallow-temp-dir --allow-tool=shell
  env:
    COPILOT_PROVIDER_BASE_URL: "{url}/v1"
    COPILOT_PROVIDER_API_KEY: placeholder
    COPILOT_MODEL: scripted
    COPILOT_OFFLINE: "true"
    COPILOT_AUTO_UPDATE: "false"
