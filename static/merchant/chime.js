// The sound of a new offer, made with Web Audio.

const NOTES_HZ = [880, 1174.66, 1567.98];
const NOTE_S = 0.13;
// A burst of offers rings once.
const REST_S = 2;

let audio;
let quietUntil = 0;

/** Browsers allow sound only after a tap or a key, so this is called from one. */
export function allowSound() {
  audio ??= new AudioContext();
  return audio.resume();
}

export function chime() {
  if (audio?.state !== "running" || audio.currentTime < quietUntil) return;
  quietUntil = audio.currentTime + REST_S;
  NOTES_HZ.forEach((frequency, n) => {
    const at = audio.currentTime + n * NOTE_S;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0, at);
    volume.gain.linearRampToValueAtTime(0.25, at + 0.01);
    volume.gain.exponentialRampToValueAtTime(0.001, at + 3 * NOTE_S);
    tone.connect(volume).connect(audio.destination);
    tone.start(at);
    tone.stop(at + 3 * NOTE_S);
  });
}
