// Stands in for your own agent: any Promptfoo provider that returns its Chat messages gets the trajectory checks.
export default class OwnAgent {
  id() {
    return 'own-agent';
  }

  async callApi(prompt) {
    const parcel = /\d+/.exec(prompt)?.[0];
    const call = {
      id: '1',
      type: 'function',
      function: { name: 'track_parcel', arguments: JSON.stringify({ parcel }) },
    };
    const output = `It has reached Tabriz [tracking#${parcel}].`;
    const messages = [
      { role: 'user', content: prompt },
      { role: 'assistant', content: null, tool_calls: [call] },
      { role: 'tool', tool_call_id: '1', content: JSON.stringify({ source_id: `tracking#${parcel}`, city: 'Tabriz' }) },
      { role: 'assistant', content: output },
    ];
    // It calls no model. Return your agent's real cost in USD, because --max-cost stops at an unknown one.
    return { output, cost: 0, metadata: { messages } };
  }
}
