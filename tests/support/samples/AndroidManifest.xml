<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="org.example.app">
  <uses-sdk android:minSdkVersion="23" android:targetSdkVersion="34" />
  <application android:extractNativeLibs="false" android:debuggable="true">
    <uses-native-library android:name="libOpenCL.so" android:required="false" />
    <uses-native-library android:name="libcdsprpc.so" />
  </application>
</manifest>
