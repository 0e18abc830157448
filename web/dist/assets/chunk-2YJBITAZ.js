var t={" ":"\xB7","\n":"\u21B5","	":"\u2192","\r":"\u240D"};function e(n){return n.replace(/[ \n\t\r]/g,r=>t[r]??r)||"\u2205"}export{e as a};
