"""A program that speaks one line of its input. It prints "ready" once it has found a voice."""

import sys
import threading

import pyttsx3

if __name__ == "__main__":
    engine, finished = pyttsx3.init(), threading.Event()
    engine.connect("finished-utterance", lambda name, completed: finished.set())
    print("ready", flush=True)
    if text := sys.stdin.buffer.readline().decode().strip():
        engine.say(text)
        engine.runAndWait()
        finished.wait()  # eSpeak is still playing
